/* Picks the subcommand. Under the name kummer-key, the program is `kummer key`. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include <openssl/crypto.h>

#include "host/host.h"

static const struct subcommand {
    const char *word, *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} subcommands[] = {
    {"gain", "kummer gain", gain_command, "time this machine with kummer and without"},
    {"run", "kummer run", run_command, "start one program with kummer switched on"},
    {"enable", "kummer enable", enable_command, "add kummer to OpenSSL's configuration"},
    {"disable", "kummer disable", disable_command, "take it out again"},
    {"doctor", "kummer doctor", doctor_command, "say what runs on kummer, and what to fix"},
    {"key", "kummer key", key_command, "convert a key"},
};

static _Noreturn void print_help(void)
{
    puts("Usage: kummer COMMAND [OPTION]...\n");
    for (size_t i = 0; i < COUNT(subcommands); i++)
        printf("  %-9s%s\n", subcommands[i].word, subcommands[i].summary);
    puts("\nEach command has its own --help. `kummer --version` prints the version.");
    finish(true);
}

static bool is_option(const char *word, const char *letter, const char *name)
{
    return strcmp(word, letter) == 0 || strcmp(word, name) == 0;
}

int main(int argc, char **argv)
{
    /* Each subcommand that needs a configuration loads it in its own way. */
    OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG | OPENSSL_INIT_LOAD_CRYPTO_STRINGS, NULL);
    if (strcmp(program_invocation_short_name, "kummer-key") == 0) {
        command_name = "kummer-key";
        return argc == 2 && strcmp(argv[1], "doctor") == 0 ? doctor_command(1, argv + 1)
                                                           : key_command(argc, argv);
    }
    if (argc < 2)
        fail("give a command; --help lists them");
    if (strcmp(argv[1], PROBE) == 0)
        return probe_command(argc - 1, argv + 1);
    if (is_option(argv[1], "-h", "--help"))
        print_help();
    if (is_option(argv[1], "-V", "--version")) {
        printf("kummer %s (%s)\n", kummer_version(), OpenSSL_version(OPENSSL_VERSION));
        finish(true);
    }
    for (size_t i = 0; i < COUNT(subcommands); i++) {
        if (strcmp(argv[1], subcommands[i].word) == 0) {
            command_name = subcommands[i].name;
            argv[1] = (char *)command_name;
            return subcommands[i].run(argc - 1, argv + 1);
        }
    }
    fail("unknown command \"%s\"; --help lists them", argv[1]);
}
