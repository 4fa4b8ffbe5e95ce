/* The scenario that ClientScenarioTest describes, with the multi-threaded C client. */
#define THREADED
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <zookeeper/zookeeper.h>

static sem_t connected_signal, changed_signal, expired_signal;
static char changed_path[64];

static void on_event(zhandle_t *client, int type, int state, const char *path, void *context) {
    if (type == ZOO_CHANGED_EVENT) {
        snprintf(changed_path, sizeof changed_path, "%s", path);
        sem_post(&changed_signal);
    } else if (type == ZOO_SESSION_EVENT && state == ZOO_CONNECTED_STATE) {
        sem_post(&connected_signal);
    } else if (type == ZOO_SESSION_EVENT && state == ZOO_EXPIRED_SESSION_STATE) {
        sem_post(&expired_signal);
    }
}

static void require_ok(int code) {
    if (code != ZOK) {
        printf("request failed with code %d: %s\n", code, zerror(code));
        exit(1);
    }
}

int main(int argc, char **argv) {
    char buffer[64];
    struct Stat stat;
    zoo_op_t operations[2];
    zoo_op_result_t results[2];

    setlinebuf(stdout);
    sem_init(&connected_signal, 0, 0);
    sem_init(&changed_signal, 0, 0);
    sem_init(&expired_signal, 0, 0);
    zoo_set_debug_level(0);
    zhandle_t *client = zookeeper_init(argv[1], on_event, 6000, NULL, NULL, 0);
    sem_wait(&connected_signal);

    require_ok(zoo_create(client, "/s", "first", 5, &ZOO_OPEN_ACL_UNSAFE, ZOO_PERSISTENT, NULL, 0));
    require_ok(zoo_create(
        client, "/s/e", NULL, -1, &ZOO_OPEN_ACL_UNSAFE, ZOO_EPHEMERAL_SEQUENTIAL, buffer, sizeof buffer));
    printf("created %s\n", buffer);

    require_ok(zoo_exists(client, "/s", 1, &stat));
    require_ok(zoo_set(client, "/s", "second", 6, -1));
    sem_wait(&changed_signal);
    printf("changed %s\n", changed_path);

    zoo_check_op_init(&operations[0], "/s", 1);
    zoo_create_op_init(&operations[1], "/s/m", NULL, -1, &ZOO_OPEN_ACL_UNSAFE, ZOO_PERSISTENT, buffer, sizeof buffer);
    require_ok(zoo_multi(client, 2, operations, results));
    printf("multi created %s\n", buffer);

    zoo_delete_op_init(&operations[0], "/s/m", -1);
    zoo_check_op_init(&operations[1], "/s", 7);
    int multi_result = zoo_multi(client, 2, operations, results);
    require_ok(zoo_exists(client, "/s", 1, &stat));
    if (multi_result == ZBADVERSION) {
        printf("multi rejected, children: %d\n", stat.numChildren);
    }

    puts("ready to reconnect");
    sem_wait(&changed_signal);
    int length = sizeof buffer;
    require_ok(zoo_get(client, "/s", 0, buffer, &length, NULL));
    printf("reconnected to %.*s\n", length, buffer);
    require_ok(zoo_exists(client, "/s/e0000000000", 0, &stat));
    if (stat.ephemeralOwner == zoo_client_id(client)->client_id) {
        puts("session resumed");
    }

    sem_wait(&expired_signal);
    puts("expired");
    zookeeper_close(client);
    return 0;
}
