int cuInit(unsigned flags);
int ucs_version(void);
