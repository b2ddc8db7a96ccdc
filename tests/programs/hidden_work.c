// Does what a recorder cannot follow. Prints 1 if the kernel allowed an io_uring.
#include <fcntl.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(void) {
    char parameters[120] = {0};
    printf("%d", syscall(SYS_io_uring_setup, 1, parameters) >= 0);
    prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
    return fopen("/etc/passwd", "r") == NULL;
}
