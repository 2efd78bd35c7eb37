#include <assert.h>
#include <string.h>

#include "query.h"

int main(void) {
  char value[16];

  assert(query_get("mode=heat&room=hall", "room", value, sizeof value) == 4);
  assert(strcmp(value, "hall") == 0);

  assert(query_get("room=bed%20room+2", "room", value, sizeof value) == 10);
  assert(strcmp(value, "bed room 2") == 0);

  assert(query_get("mode=heat", "room", value, sizeof value) == -1);
  assert(query_get("room=hall", "room", value, 4) == -1);
  return 0;
}
