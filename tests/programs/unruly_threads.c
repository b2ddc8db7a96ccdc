// Threads that are killed inside `open`, cancelled inside it, spawn at once, and exec.
#define _GNU_SOURCE
#include <assert.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static void *open_for_ever(void *path) {
    for (;;) close(open(path, O_RDONLY));
}

static void *spawn_some(void *unused) {
    for (int n = 0; n < 5; n++) {
        int child, status;
        assert(posix_spawnp(&child, "false", 0, 0, (char *[]){"false", 0}, environ) == 0);
        assert(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 1);
    }
    return unused;
}

static void *take_over(void *unused) {
    execlp("echo", "echo", "done", NULL);
    return unused;
}

int main(void) {
    pthread_t threads[4];
    int status;
    for (int n = 0; n < 40; n++) {
        int child = fork();
        if (child == 0) {
            pthread_create(threads, 0, open_for_ever, "/etc/passwd");
            open_for_ever("/etc/passwd");
        }
        usleep(n * 50);
        kill(child, SIGKILL);
        waitpid(child, 0, 0);
    }
    if (syscall(SYS_clone, CLONE_UNTRACED | SIGCHLD, 0, 0, 0, 0) == 0)
        _exit(open("/etc/passwd", O_RDONLY) < 0);
    assert(wait(&status) > 0 && status == 0);

    assert(mkfifo("pipe", 0666) == 0);
    pthread_create(threads, 0, open_for_ever, "pipe");
    usleep(20000);
    assert(pthread_cancel(threads[0]) == 0 && pthread_join(threads[0], 0) == 0);
    unlink("pipe");

    for (int n = 0; n < 4; n++) pthread_create(&threads[n], 0, spawn_some, 0);
    for (int n = 0; n < 4; n++) pthread_join(threads[n], 0);
    pthread_create(threads, 0, take_over, 0);
    pause();
}
