// storm PROCESSES OPENS: runs that many copies of itself, two at a time. Each opens data/0, data/1, ...
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static int open_files(int count) {
  char path[32];
  for (int file = 0; file < count; file++) {
    snprintf(path, sizeof path, "data/%d", file);
    if (close(open(path, O_RDONLY)) != 0) return 1;
  }
  return 0;
}

int main(int argc, char **argv) {
  if (argc == 2) return open_files(atoi(argv[1]));
  int left = atoi(argv[1]), running = 0, status;
  while (left > 0 || running > 0) {
    if (left > 0 && running < 2) {
      if (fork() == 0) {
        execl(argv[0], argv[0], argv[2], (char *)NULL);
        _exit(1);
      }
      left--, running++;
    } else {
      if (wait(&status) < 0 || status != 0) return 1;
      running--;
    }
  }
  return 0;
}
