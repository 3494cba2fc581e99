// A driver with two MIG slices of one card, on which nothing runs. The variables
// FAKE_* set how it behaves, and it prints what it is asked to compile, and to do with a user's module.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int setting(const char* name) { return getenv(name) ? atoi(getenv(name)) : 0; }
static int say(const char* what) { return puts(what), fflush(stdout); }

int cuDriverGetVersion(int* version) {
  if (setting("FAKE_STUB")) return 34;
  *version = 12040;
  return 0;
}

int cuGetErrorString(int code, const char** text) { return *text = "it is refused", 0; }
int cuDeviceGetCount(int* count) { return *count = 2, 0; }
int cuDeviceGet(int* device, int ordinal) { return *device = ordinal, 0; }
int cuDeviceGetName(char* name, int length, int device) { return strcpy(name, "Fake"), 0; }
int cuDeviceGetUuid_v2(char* uuid, int device) { return uuid[15] = 1 + device, 0; }
int cuDeviceTotalMem_v2(size_t* bytes, int device) { return *bytes = 1 << 30, 0; }
int cuDevicePrimaryCtxRelease_v2(int device) { return say("released"); }

int cuDeviceGetAttribute(int* value, int attribute, int device) {
  enum { kMajor = 75, kMinor = 76, kShared = 97 };
  int capability = setting("FAKE_CAPABILITY");
  *value = attribute == kMajor ? capability / 10 : attribute == kMinor ? capability % 10 : attribute == kShared ? 99 << 10 : 1;
  return 0;
}

int cuModuleLoadData(void** module, const char* image) {
  enum { kNoBinary = 209, kUnsupportedPTX = 222 };
  *module = module;
  if (strncmp(image, ".version", 8) != 0) return setting("FAKE_CAPABILITY") / 10 == 8 ? 0 : kNoBinary;
  if (strncmp(image, ".version 8.4", 12) > 0) return kUnsupportedPTX;
  int kernels = 0;
  for (const char* at = image; (at = strstr(at, ".entry")); at++) kernels++;
  printf("compiled %d for %.5s\n", kernels, strstr(image, "sm_"));
  fflush(stdout);
  return setting("FAKE_COMPILER_ERROR");
}

int cuModuleLoadDataEx(void) { return say("loaded"); }
int cuModuleUnload(void) { return say("unloaded"); }
int cuEventSynchronize(void) { return setting("FAKE_SHOW_WAITS") ? say("waited") : 0; }

// Every kernel takes an int, in blocks of up to 128 threads.
int cuFuncGetParamInfo(void* kernel, size_t index, size_t* offset, size_t* size) { return *size = 4, index > 0; }
int cuFuncGetAttribute(int* value, int attribute, void* kernel) { return *value = attribute == 0 ? 128 : 0, 0; }
