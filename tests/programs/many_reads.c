// Opens data/0 to data/49 in turn, 2,000 times each from four threads and a forked child, while a
// timer's handler opens them too. That overflows the fast path's ring and contends for it.
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static int interruptions;

static void *read_all(void *unused) {
    for (int n = 0; n < 2000; n++) {
        char name[32];
        sprintf(name, "data/%d", n % 50);
        errno = EDOM;
        int file = open(name, O_RDONLY);
        assert(file >= 0 && errno == EDOM && close(file) == 0);
        assert(n % 100 || (open("data/absent", O_RDONLY) < 0 && errno == ENOENT));
    }
    return unused;
}

static void interrupt(int signal) {
    assert(close(open("data/0", O_RDONLY)) == 0);
    __atomic_add_fetch(&interruptions, 1, __ATOMIC_RELAXED);
}

int main(void) {
    if (fork() == 0) return read_all(0) != 0;
    int status;
    assert(wait(&status) > 0 && status == 0);

    sigaction(SIGALRM, &(struct sigaction){.sa_handler = interrupt}, 0);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 20000}, {0, 1000}}, 0);
    pthread_t threads[4];
    for (int n = 0; n < 4; n++) pthread_create(&threads[n], 0, read_all, 0);
    for (int n = 0; n < 4; n++) pthread_join(threads[n], 0);
    signal(SIGALRM, SIG_IGN);
    printf("%d", interruptions);
}
