extern "C" int c10();
