#include "query.h"

#include <string.h>

static int hex_value(char digit) {
  if (digit >= '0' && digit <= '9') return digit - '0';
  if (digit >= 'a' && digit <= 'f') return digit - 'a' + 10;
  if (digit >= 'A' && digit <= 'F') return digit - 'A' + 10;
  return 0;
}

static int decode(const char *text, char *out, size_t size) {
  size_t length = 0;
  while (*text != '\0' && *text != '&') {
    if (length + 1 >= size) return -1;
    if (*text == '%') {
      out[length++] = (char)(hex_value(text[1]) * 16 + hex_value(text[2]));
      text += 3;
    } else {
      out[length++] = *text == '+' ? ' ' : *text;
      text++;
    }
  }
  out[length] = '\0';
  return (int)length;
}

int query_get(const char *query, const char *key, char *out, size_t size) {
  size_t key_length = strlen(key);
  if (size == 0) return -1;
  while (query != NULL) {
    if (strncmp(query, key, key_length) == 0 && query[key_length] == '=') {
      return decode(query + key_length + 1, out, size);
    }
    query = strchr(query, '&');
    if (query != NULL) query++;
  }
  return -1;
}
