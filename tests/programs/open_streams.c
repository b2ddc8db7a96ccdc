// Prints all that can be seen of streams and folders, opened in every way, 100 times over.
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>

static void show(const char *path, int file) {
    if (file < 0) printf("%s: errno %d\n", path, errno);
    else printf("%s: %d %o %d\n", path, file, fcntl(file, F_GETFL), fcntl(file, F_GETFD));
}

static void *list_though_cancelled(void *unused) {
    pthread_cancel(pthread_self());
    return opendir(".") ? "listed" : "failed";
}

int main(void) {
    const char *paths[] = {"input", "link", ".", "absent", "input/below", ""};
    const char *modes[] = {"r", "rb", "re", "rbe", "rt", "r+", "rb+", "r,ccs=UTF-8", "x"};
    for (int round = 0; round < 100; round++) {
        for (int path = 0; path < 6; path++) {
            for (int mode = 0; mode < (round ? 5 : 9); mode++) {
                FILE *stream = fopen(paths[path], modes[mode]);
                show(paths[path], stream ? fileno(stream) : -1);
                if (!stream) continue;
                int first = fgetc(stream);
                printf("%d at %ld\n", first, ftell(stream));
                fclose(stream);
            }
            DIR *folder = opendir(paths[path]);
            show(paths[path], folder ? dirfd(folder) : -1);
            if (folder) printf("%d\n", readdir(folder) != NULL), closedir(folder);
        }
    }
    pthread_t thread;
    void *outcome;
    pthread_create(&thread, NULL, list_though_cancelled, NULL);
    pthread_join(thread, &outcome);
    puts(outcome == PTHREAD_CANCELED ? "cancelled" : outcome);
}
