/* An epoll server on loopback that turns text to upper case, and its client, which polls. The
 * client is a thread, or with an argument a process. */
#include <arpa/inet.h>
#include <ctype.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CLIENTS = 3 };

static struct sockaddr_in address = {.sin_family = AF_INET};

static void *be_client(void *unused)
{
    for (int i = 0; i < CLIENTS; i++) {
        int fd = socket(AF_INET, SOCK_STREAM, 0);
        char text[32] = "";
        if (connect(fd, (struct sockaddr *)&address, sizeof address) != 0) _exit(1);
        dprintf(fd, "request %d", i);
        shutdown(fd, SHUT_WR);
        poll(&(struct pollfd){fd, POLLIN, 0}, 1, -1);
        recv(fd, text, sizeof text - 1, MSG_WAITALL);
        dprintf(STDOUT_FILENO, "%s\n", text);
        close(fd);
    }
    return unused;
}

static void watch(int set, int fd)
{
    epoll_ctl(set, EPOLL_CTL_ADD, fd, &(struct epoll_event){EPOLLIN, {.fd = fd}});
}

static void serve(int listener)
{
    int set = epoll_create1(0);
    watch(set, listener);
    for (int served = 0; served < CLIENTS;) {
        struct epoll_event event;
        if (epoll_wait(set, &event, 1, -1) != 1) continue;
        if (event.data.fd == listener) {
            watch(set, accept(listener, NULL, NULL));
            continue;
        }
        char text[32];
        ssize_t size = read(event.data.fd, text, sizeof text);
        for (ssize_t i = 0; i < size; i++) text[i] = (char)toupper(text[i]);
        if (size > 0) send(event.data.fd, text, size, 0);
        if (size <= 0) served += close(event.data.fd) == 0;
    }
}

int main(int argc, char **argv)
{
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    socklen_t size = sizeof address;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    if (bind(listener, (struct sockaddr *)&address, size) || listen(listener, CLIENTS)) return 1;
    getsockname(listener, (struct sockaddr *)&address, &size);
    pthread_t client;
    if (argc == 1)
        pthread_create(&client, NULL, be_client, NULL);
    else if (fork() == 0)
        return be_client(NULL) != NULL;
    serve(listener);
    return argc == 1 ? pthread_join(client, NULL) : wait(NULL) < 0;
}
