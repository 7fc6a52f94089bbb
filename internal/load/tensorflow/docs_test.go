package tensorflow

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/weft/weft/internal/load/tensorflow/node"
	_ "github.com/weft/weft/internal/testing/verify"
)

var update = flag.Bool("update", false, "rewrite the list of ops in the docs")

func TestDocsListTheOps(t *testing.T) {
	const page, begin, end = "../../../docs/tensorflow.md", "<!-- begin ops -->\n", "<!-- end ops -->\n"
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	before, rest, _ := strings.Cut(strings.ReplaceAll(string(text), "\r\n", "\n"), begin)
	listed, after, _ := strings.Cut(rest, end)

	ops := Ops()
	var list strings.Builder
	fmt.Fprintf(&list, "There are %d.\n", len(ops))
	for i, op := range ops {
		if i == 0 || op[0] != ops[i-1][0] {
			list.WriteString("\n-")
		}
		list.WriteString(" `" + op + "`")
	}
	list.WriteString("\n")
	if *update {
		if err := os.WriteFile(page, []byte(before+begin+list.String()+end+after), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if listed != list.String() {
		t.Error("the list is out of date: run go test ./internal/load/tensorflow -run Docs -update")
	}
}

func TestEveryOpHasADefinition(t *testing.T) {
	for _, op := range Ops() {
		if node.Lookup(op) == nil && op != switchN {
			t.Errorf("%s has none: run node/definitions.py", op)
		}
	}
}
