// Blocks in one call after another while ignored signals arrive, and prints what each returned.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/aio_abi.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/sem.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { SIZE = 1 << 20, TIMEOUT_MS = 150 };
static const struct timespec TIMEOUT = {0, TIMEOUT_MS * 1000000};
static unsigned char data[SIZE], received[SIZE];
static struct iovec pieces[] = {{data, 70000}, {data, 0}, {data + 70000, SIZE - 70000}};
static struct iovec places[] = {{received, 10}, {received + 10, SIZE - 10}};
static int ends[2], semaphore;
static pid_t helper;
static double started_ms;

static double now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static void wait_until_parent_sleeps(void) {
    char path[40], state = 0;
    sprintf(path, "/proc/%d/stat", getppid());
    while (state != 'S') {
        usleep(2000);
        FILE *stat = fopen(path, "r");
        fscanf(stat, "%*d %*s %c", &state);
        fclose(stat);
    }
}

static void send_ignored_signals(void) {
    static const int IGNORED[] = {SIGCHLD, SIGUSR1, SIGWINCH, SIGCONT, SIGURG};
    for (int index = 0; index < 5; index++) {
        wait_until_parent_sleeps();
        kill(getppid(), IGNORED[index]);
    }
    wait_until_parent_sleeps();
}

// What the helper does after the signals. Its status says whether the data was right.
static int nothing(void) { return 0; }
static int post(void) { return semop(semaphore, &(struct sembuf){0, 1}, 1); }
static int signal_for_real(void) { return kill(getppid(), SIGUSR2); }
static int one_byte(void) { return write(ends[0], "x", 1) != 1; }
static int drain(void) {
    long done = 0, count;
    close(ends[1]);
    while ((count = read(ends[0], received + done, SIZE - done)) > 0) done += count;
    return done != SIZE || memcmp(data, received, SIZE);
}
static int feed_in_two_parts(void) {
    write(ends[0], data, 1000);
    send_ignored_signals();
    return write(ends[0], data + 1000, SIZE - 1000) != SIZE - 1000;
}

static void begin(int (*then)(void)) {
    helper = fork();
    if (helper == 0) {
        alarm(120);
        send_ignored_signals();
        _exit(then());
    }
    memset(received, 0, SIZE);
    started_ms = now_ms();
}

static void end(const char *name, long result, int has_timeout) {
    int error = result < 0 ? errno : 0, status;
    int is_early = has_timeout && now_ms() - started_ms < TIMEOUT_MS - 10;
    close(ends[1]);
    waitpid(helper, &status, 0);
    close(ends[0]);
    printf("%s: %ld, errno %d, helper %d%s\n", name, result, error, status, is_early ? ", early" : "");
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
}

#define TRY(then, call) (begin(then), end(#call, call, 0))
#define TIME_OUT(call) (begin(nothing), end(#call, call, 1))

static int watch(int descriptor) {
    int set = epoll_create1(0);
    epoll_ctl(set, EPOLL_CTL_ADD, descriptor, &(struct epoll_event){EPOLLIN});
    return set;
}

static int with_timeout(int socket, int option) {
    setsockopt(socket, SOL_SOCKET, option, &(struct timeval){0, TIMEOUT_MS * 1000}, sizeof(struct timeval));
    return socket;
}

static void transfers(void) {
    int file = memfd_create("data", 0);
    write(file, data, SIZE);
    pipe(ends);
    TRY(drain, write(ends[1], data, SIZE));
    pipe(ends);
    TRY(drain, writev(ends[1], pieces, 3));
    TRY(drain, send(ends[1], data, SIZE, 0));
    TRY(drain, sendmsg(ends[1], &(struct msghdr){.msg_iov = pieces, .msg_iovlen = 3}, 0));
    TRY(drain, sendfile(ends[1], file, &(off_t){0}, SIZE));
    TRY(feed_in_two_parts, recv(ends[1], received, SIZE, MSG_WAITALL) + !!memcmp(data, received, SIZE));
    struct msghdr message = {.msg_iov = places, .msg_iovlen = 2};
    TRY(feed_in_two_parts, recvmsg(ends[1], &message, MSG_WAITALL) + !!memcmp(data, received, SIZE));
}

static void waits(const sigset_t *awaited) {
    struct epoll_event event;
    TRY(one_byte, epoll_wait(watch(ends[1]), &event, 1, -1));
    TRY(one_byte, epoll_pwait(watch(ends[1]), &event, 1, 600000, awaited));
    TRY(signal_for_real, syscall(SYS_rt_sigtimedwait, awaited, NULL, NULL, 8));
    TIME_OUT(epoll_wait(watch(ends[1]), &event, 1, TIMEOUT_MS));
    TIME_OUT(sigtimedwait(awaited, NULL, &TIMEOUT));
    TIME_OUT(poll(NULL, 0, TIMEOUT_MS));
    TIME_OUT(read(with_timeout(ends[1], SO_RCVTIMEO), received, 1));

    int listener = socket(AF_UNIX, SOCK_STREAM, 0);
    bind(listener, &(struct sockaddr){AF_UNIX}, sizeof(sa_family_t));
    listen(listener, 1);
    TIME_OUT(accept4(with_timeout(listener, SO_RCVTIMEO), NULL, NULL, 0));

    semaphore = semget(IPC_PRIVATE, 1, 0600);
    TRY(post, semop(semaphore, &(struct sembuf){0, -1}, 1));
    TIME_OUT(semtimedop(semaphore, &(struct sembuf){0, -1}, 1, &TIMEOUT));
    semctl(semaphore, 0, IPC_RMID);

    aio_context_t context = 0;
    syscall(SYS_io_setup, 1, &context);
    TIME_OUT(syscall(SYS_io_getevents, context, 1, 1, received, &TIMEOUT));
}

// A signal with a handler must still interrupt a call that was taken up again.
static void handler(int signal) {}
static void handled_signals(const sigset_t *awaited) {
    struct epoll_event event;
    sigaction(SIGUSR2, &(struct sigaction){.sa_handler = handler}, NULL);
    sigprocmask(SIG_UNBLOCK, awaited, NULL);
    TRY(signal_for_real, epoll_wait(watch(ends[1]), &event, 1, -1));
    pipe(ends);
    TRY(signal_for_real, write(ends[1], data, SIZE) == fcntl(ends[1], F_GETPIPE_SZ));
}

// An ignored signal that arrives as a handler returns has interrupted nothing.
static void leave_ignored_signal(int signal) { kill(getpid(), SIGUSR1); }
static void signals_after_handlers(void) {
    struct epoll_event event;
    struct sigaction action = {.sa_handler = leave_ignored_signal};
    sigaddset(&action.sa_mask, SIGUSR1);
    sigaction(SIGUSR2, &action, NULL);
    // The first argument is then what the handler leaves in its register.
    dup2(watch(ends[1]), 0);
    TRY(signal_for_real, epoll_wait(0, &event, 1, 5000));
    TRY(signal_for_real, read(ends[1], received, 1));
}

int main(void) {
    // A call that was cut short leaves its helper waiting for good.
    alarm(120);
    for (int index = 0; index < SIZE; index++) data[index] = index % 251;
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGUSR2);
    sigprocmask(SIG_BLOCK, &awaited, NULL);
    signal(SIGUSR1, SIG_IGN);
    transfers();
    waits(&awaited);
    handled_signals(&awaited);
    signals_after_handlers();
}
