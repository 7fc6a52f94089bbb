package rules

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the list of ops in docs/onnx.md")

func listOps(domain, title string) string {
	names := slices.Sorted(maps.Keys(table[domain]))
	text, line := "", fmt.Sprintf("**%s (%d):**", title, len(names))
	for _, name := range names {
		if len(line)+len(name) > 130 {
			text, line = text+line+"\n", ""
		}
		line = strings.TrimSpace(line + " " + name + ",")
	}
	return text + strings.TrimSuffix(line, ",") + ".\n"
}

func TestDocsListTheOps(t *testing.T) {
	const path, marker = "../../../../docs/onnx.md", "<!-- go test ./internal/load/onnx/rules -update -->\n"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	head, _, _ := strings.Cut(string(page), marker)
	want := head + marker + "\n" + listOps("", fmt.Sprint("The default domain, up to opset ", newestOpset)) + "\n" + listOps(microsoft, microsoft) +
		"\n" + listOps(ml, fmt.Sprint(ml, ", up to opset ", newestML))
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if string(page) != want {
		t.Error("the list of ops in docs/onnx.md is out of date: run go test ./internal/load/onnx/rules -update")
	}
}
