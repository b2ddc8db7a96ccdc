// A library that makes `open("virtual")` open `input`, as fakeroot and its kin redirect paths.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <string.h>

int open(const char *path, int flags, int mode) {
    int (*next)(const char *, int, int) = dlsym(RTLD_NEXT, "open");
    return next(strcmp(path, "virtual") ? path : "input", flags, mode);
}
