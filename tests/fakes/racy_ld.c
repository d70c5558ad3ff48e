// usage: racy_ld ... -o OUTPUT
// Writes the order in which two threads ran. The first has a head start that it nearly always
// keeps.

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static void *work(void *name) {
    fputs(name, stdout);
    return NULL;
}

int main(int argc, char **argv) {
    pthread_t first, second;
    if (!freopen(argv[argc - 1], "w", stdout) || pthread_create(&first, NULL, work, "first\n"))
        return 1;
    usleep(300);
    return pthread_create(&second, NULL, work, "second\n") || pthread_join(first, NULL) ||
           pthread_join(second, NULL);
}
