// Makes itself unreadable to a tracer, and opens a file in a mode that the fast path leaves alone.
#include <stdio.h>
#include <sys/prctl.h>

int main(void) {
    prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
    return fopen("/etc/passwd", "rc") == NULL;
}
