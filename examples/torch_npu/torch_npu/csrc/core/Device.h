int npu_device_count();
const char *npu_settings();
