/* The command line of `kummer key`, which is also kummer-key. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include <openssl/provider.h>

#include "tool.h"

const char *const format_names[] = {
    [PEM] = "PEM", [DER] = "DER", [JWK] = "JWK",       [OPENSSH] = "OpenSSH",
    [RAW] = "raw", [HEX] = "hex", [BASE64] = "base64", [BASE64URL] = "base64url"};
const char *const kind_names[] = {[PRIVATE_KEY] = "private", [PUBLIC_KEY] = "public"};

static const char usage[] =
    "Converts the key in FILE, or on standard input, among these formats:\n"
    "  pem, der, jwk, openssh        say what they hold, and are recognised\n"
    "  raw, hex, base64, base64url   as input, need --from, --algorithm and --kind\n"
    "\n"
    "  -f, --from FORMAT         the input's format\n"
    "  -a, --algorithm NAME      the input's algorithm\n"
    "  -k, --kind KIND           whether the input is private or public\n"
    "  -t, --to FORMAT           default: pem\n"
    "  -p, --public              write only the public key\n"
    "  -o, --output FILE         default: standard output; a private key gets mode 0600\n"
    "  -P, --password-file FILE  its first line decrypts the input; output is never encrypted\n"
    "  -h, --help\n"
    "  -V, --version\n"
    "\n"
    "A FILE of - is standard input or output. No file loses a private key or its encryption.\n"
    "\n"
    "Examples:\n"
    "  kummer key --public --to jwk key.pem\n"
    "  kummer key --output key.pem ~/.ssh/id_ed25519\n"
    "  kummer key --from raw --algorithm KL2519 --kind public --output peer.pem peer.bin\n"
    "\n"
    "Algorithms:";

typedef struct request {
    source said;
    const char *input, *output, *password_file;
    format to;
    bool public_half;
} request;

static _Noreturn void print_help(void)
{
    const kummer_algorithm *algorithm;

    printf("Usage: %s [OPTION]... [FILE]\n%s", command_name, usage);
    for (size_t i = 0; (algorithm = kummer_algorithm_at(i)) != NULL; i++)
        printf("%s %s", i % 7 == 0 ? "\n " : "", kummer_name(algorithm));
    putchar('\n');
    finish(true);
}

static int choice(const char *word, const char *const *names, int last, const char *expected)
{
    for (int i = 1; i <= last; i++)
        if (strcasecmp(word, names[i]) == 0)
            return i;
    fail("expected %s, not \"%s\"", expected, word);
}

static const char *path_or_stream(const char *word)
{
    return word != NULL && strcmp(word, "-") == 0 ? NULL : word;
}

static void take_option(request *asked, int letter)
{
    switch (letter) {
    case 'f':
    case 't':
        *(letter == 'f' ? &asked->said.format : &asked->to) =
            choice(optarg, format_names, LAST_FORMAT,
                   "pem, der, jwk, openssh, raw, hex, base64 or base64url");
        break;
    case 'a':
        if ((asked->said.algorithm = kummer_find(optarg)) == NULL)
            fail("unknown algorithm \"%s\"; --help lists them", optarg);
        break;
    case 'k':
        asked->said.kind = choice(optarg, kind_names, PUBLIC_KEY, "private or public");
        break;
    case 'p':
        asked->public_half = true;
        break;
    case 'o':
        asked->output = path_or_stream(optarg);
        break;
    case 'P':
        asked->password_file = optarg;
        break;
    case 'h':
        print_help();
    case 'V':
        printf("%s %s (%s)\n", command_name, kummer_version(), OpenSSL_version(OPENSSL_VERSION));
        finish(true);
    default:
        fail("see --help");
    }
}

static request parse(int argc, char **argv)
{
    static const struct option known[] = {
        {"from", required_argument, NULL, 'f'},
        {"algorithm", required_argument, NULL, 'a'},
        {"kind", required_argument, NULL, 'k'},
        {"to", required_argument, NULL, 't'},
        {"public", no_argument, NULL, 'p'},
        {"output", required_argument, NULL, 'o'},
        {"password-file", required_argument, NULL, 'P'},
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'V'},
        {NULL, 0, NULL, 0},
    };
    request asked = {.to = PEM};
    const source *said = &asked.said;

    for (int c; (c = getopt_long(argc, argv, "f:a:k:t:po:P:hV", known, NULL)) != -1;)
        take_option(&asked, c);
    if (argc - optind > 1)
        fail("give one input file; the output's name goes after --output");
    asked.input = path_or_stream(argv[optind]);
    asked.said.name = asked.input != NULL ? asked.input : "standard input";
    if (is_bare(said->format) && (said->algorithm == NULL || said->kind == EITHER_KIND))
        fail("%s input does not say what it is: give --algorithm NAME and --kind private or public",
             format_names[said->format]);
    if (asked.password_file != NULL && !path_or_stream(asked.password_file) && asked.input == NULL)
        fail("the key and its password cannot both come from standard input: name the key's file");
    return asked;
}

static void write_key(const request *asked, const bare_key *key)
{
    kummer_span bytes;
    BIO *memory = encode(key, asked->to, &bytes);

    if (asked->output == NULL && (asked->to == RAW || asked->to == DER) && isatty(STDOUT_FILENO))
        fail("%s is binary, and would garble the terminal: use --output", format_names[asked->to]);
    write_file(asked->output, bytes, key->kind == PRIVATE_KEY);
    BIO_free(memory);
}

static void convert(request asked)
{
    const kummer_span input = read_file(asked.input, asked.said.name);
    bare_key key = {0};

    if (input.size == 0)
        fail("%s is empty", asked.said.name);
    if (asked.password_file != NULL)
        asked.said.password_file =
            read_file(path_or_stream(asked.password_file), asked.password_file);
    OSSL_PROVIDER *standard = OSSL_PROVIDER_load(NULL, "default");
    OSSL_PROVIDER *ours = OSSL_PROVIDER_load(NULL, own_module());

    if (standard == NULL || ours == NULL)
        fail("cannot load %s", own_module());
    read_key(&key, input, &asked.said);

    const bare_key public_key = public_half(&key); /* which checks the key, too */
    const bare_key *written = asked.public_half ? &public_key : &key;

    refuse_any_loss(asked.output, input, &asked.said, &key, written->kind);
    write_key(&asked, written);

    OPENSSL_cleanse(&key, sizeof key);
    forget(input);
    forget(asked.said.password_file);
    OSSL_PROVIDER_unload(ours);
    OSSL_PROVIDER_unload(standard);
}

int key_command(int argc, char **argv)
{
    convert(parse(argc, argv));
    return EXIT_SUCCESS;
}
