/* Reads a KL2519 private key and a peer's public key, and writes their shared secret. */
#include <kummer.h>
#include <stdio.h>

int main(void)
{
    uint8_t keys[2][32], secret[32];

    return fread(keys, sizeof keys, 1, stdin) != 1 ||
           kummer_shared_secret(kummer_find("KL2519"), secret, keys[0], keys[1]) != KUMMER_OK ||
           fwrite(secret, sizeof secret, 1, stdout) != 1;
}
