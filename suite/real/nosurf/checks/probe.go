// Answers each line of {"expected": TOKEN, "sent": TOKEN} with "accepted" or "refused".
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"

	"github.com/justinas/nosurf"
)

func main() {
	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(nil, 1<<24)
	for lines.Scan() {
		var tokens struct{ Expected, Sent string }
		if json.Unmarshal(lines.Bytes(), &tokens) == nil && nosurf.VerifyToken(tokens.Expected, tokens.Sent) {
			fmt.Println(`"accepted"`)
		} else {
			fmt.Println(`"refused"`)
		}
	}
}
