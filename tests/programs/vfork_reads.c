// A vfork child shares its parent's memory, and so could log to its parent's ring.
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

int main(void) {
    open("before", O_RDONLY);
    if (vfork() == 0) _exit(open("child", O_RDONLY) < 0);
    open("after", O_RDONLY);
    raise(SIGKILL);
}
