// Holds 100 MB and spends 0.4 s of CPU time on two threads, then runs /bin/true as a child.
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static void *spin(void *unused) {
    struct timespec used = {0};
    while (used.tv_nsec < 200000000) clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return unused;
}

int main(void) {
    char *memory = memset(malloc(100 << 20), 1, 100 << 20);
    pthread_t other;
    pthread_create(&other, 0, spin, 0);
    spin(0);
    pthread_join(other, 0);
    if (fork() == 0) execl("/bin/true", "true", NULL);
    wait(0);
    return write(1, memory, 4321) != 4321;
}
