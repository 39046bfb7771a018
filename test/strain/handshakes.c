/*
 * handshakes COUNT CERTIFICATE KEY GROUP...: TLS 1.3 over loopback TCP, under $OPENSSL_CONF, with
 * the groups in turn. After each tenth it prints the bytes that OpenSSL holds, and the resident
 * size.
 */
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <openssl/ssl.h>

#include "heap.h"

static struct sockaddr_in address = {.sin_family = AF_INET};

static int open_listener(void)
{
    const int listener = socket(AF_INET, SOCK_STREAM, 0);

    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    CHECK(listener >= 0 && bind(listener, (struct sockaddr *)&address, sizeof address) == 0 &&
          getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0 &&
          listen(listener, 1) == 0);
    return listener;
}

/* A reset on closing leaves no port in TIME_WAIT, of which there are fewer than handshakes. */
static SSL *new_end(SSL_CTX *context, int socket, const char *group)
{
    const struct linger reset = {.l_onoff = 1};
    SSL *end = SSL_new(context);

    CHECK(socket >= 0 && setsockopt(socket, SOL_SOCKET, SO_LINGER, &reset, sizeof reset) == 0 &&
          setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) == 0 &&
          BIO_socket_nbio(socket, 1));
    CHECK(end != NULL && SSL_set_fd(end, socket) && SSL_set1_groups_list(end, group));
    return end;
}

static bool is_done(SSL *end, int result)
{
    CHECK(result == 1 || SSL_get_error(end, result) == SSL_ERROR_WANT_READ);
    return result == 1;
}

static void close_end(SSL *end)
{
    close(SSL_get_fd(end));
    SSL_free(end);
}

static void shake_hands(SSL_CTX *context, int listener, const char *group)
{
    const int outgoing = socket(AF_INET, SOCK_STREAM, 0);

    CHECK(outgoing >= 0 && connect(outgoing, (struct sockaddr *)&address, sizeof address) == 0);
    SSL *client = new_end(context, outgoing, group);
    SSL *server = new_end(context, accept(listener, NULL, NULL), group);

    SSL_set_verify(client, SSL_VERIFY_PEER, NULL);
    for (bool done = false; !done;) {
        done = is_done(client, SSL_connect(client));
        done = is_done(server, SSL_accept(server)) && done;
    }
    close_end(client);
    close_end(server);
}

/* Not getrusage(), whose peak starts from that of the program that ran us. */
static long resident_size(void)
{
    FILE *file = fopen("/proc/self/statm", "r");
    char line[128];
    char *second;

    CHECK(file != NULL && fgets(line, sizeof line, file) != NULL && fclose(file) == 0);
    CHECK(strtol(line, &second, 10) > 0);
    return strtol(second, NULL, 10) * sysconf(_SC_PAGESIZE);
}

int main(int count, char **arguments)
{
    CHECK(count > 4);
    heap_install(RELEASED);

    const long total = strtol(arguments[1], NULL, 10);
    const int listener = open_listener();
    SSL_CTX *context = SSL_CTX_new(TLS_method());

    CHECK(total >= 10 && context != NULL &&
          SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) &&
          SSL_CTX_use_certificate_chain_file(context, arguments[2]) &&
          SSL_CTX_use_PrivateKey_file(context, arguments[3], SSL_FILETYPE_PEM) &&
          SSL_CTX_load_verify_file(context, arguments[2]) && SSL_CTX_set_num_tickets(context, 0));
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    for (long done = 1; done <= total; done++) {
        shake_hands(context, listener, arguments[4 + done % (count - 4)]);
        if (done % (total / 10) == 0)
            printf("%ld %zu %ld\n", done, heap_bytes_in_use(), resident_size());
    }
    SSL_CTX_free(context);
    close(listener);
    return 0;
}
