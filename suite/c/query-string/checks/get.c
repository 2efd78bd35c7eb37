/* Prints the `name` of each query. Each is copied to the heap, where a read past its end is seen. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "query.h"

int main(int count, char **queries) {
  for (int index = 1; index < count; index++) {
    char value[64];
    char *query = strdup(queries[index]);
    if (query_get(query, "name", value, sizeof value) > 0) printf("[%s]\n", value);
    free(query);
  }
  puts("CHECKED");
  return 0;
}
