// Makes each kind of file call once, by every system call that can make it.
#define _GNU_SOURCE
#include <assert.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(void) {
    assert(mkdir("real", 0777) == 0 && symlink("real", "alias") == 0);
    int folder = open("alias", O_PATH);
    assert(creat("alias/one", 0666) >= 0);
    assert(open("alias/absent", O_RDONLY) < 0 && unlink("absent") < 0);
    unsigned long long how[3] = {O_RDONLY};
    assert(syscall(437 /* openat2 */, folder, "one", how, sizeof how) >= 0);
    assert(rename("alias/one", "alias/../real/two") == 0);
    assert(linkat(folder, "two", AT_FDCWD, "three", 0) == 0);
    assert(symlinkat("../three", folder, "four") == 0);
    assert(chdir("alias") == 0 && fopen("four", "r") && open("four", O_RDWR) >= 0);
    assert(renameat2(AT_FDCWD, "two", folder, "five", 0) == 0);
    assert(unlinkat(folder, "four", 0) == 0 && unlink("five") == 0);
    return 0;
}
