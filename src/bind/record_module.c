// Digests as a wheel's RECORD spells them: in URL-safe base64, without padding.
#include "bind/bind.h"

#include <openssl/evp.h>

static int push_base64(lua_State *L, const unsigned char *bytes, size_t size) {
    unsigned char text[2 * DIGEST_MOST_SIZE];
    EVP_EncodeBlock(text, bytes, (int)size);
    size_t length = (4 * size + 2) / 3;
    for (size_t i = 0; i < length; i++)
        text[i] = text[i] == '+' ? '-' : text[i] == '/' ? '_' : text[i];
    lua_pushlstring(L, (const char *)text, length);
    return 1;
}

// of_sha256(hex) -> base64
static int of_sha256(lua_State *L) {
    Digest digest = bind_parse_digest(L, bind_check_text(L, 1));
    return push_base64(L, digest.bytes, DIGEST_SIZE);
}

// of_content(content, algorithm) -> base64
static int of_content(lua_State *L) {
    const char *algorithm = bind_check_text(L, 2);
    unsigned char digest[DIGEST_MOST_SIZE];
    unsigned size = 0;
    Error error;
    if (!digest_named(algorithm, bind_open_content(L, 1), digest, &size, &error))
        bind_raise(L, &error);
    return push_base64(L, digest, size);
}

BIND_MODULE(record) {
    static const luaL_Reg functions[] = {{"of_sha256", of_sha256}, {"of_content", of_content}, {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}
