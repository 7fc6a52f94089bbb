// Package docs checks the manual against the tree.
package docs

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	codeBlock = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```")
	codeSpan  = regexp.MustCompile("`[^`\n]+`")
	heading   = regexp.MustCompile(`(?m)^#+ (.*)$`)
	link      = regexp.MustCompile(`\]\(([^):]+)\)`) // without a scheme
)

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func eachPage(t *testing.T, check func(path, text string)) {
	t.Helper()
	pages, err := filepath.Glob("*.md")
	if err != nil || len(pages) == 0 {
		t.Fatal("no pages: ", err)
	}
	for _, path := range append(pages, "../README.md", "../bench/README.md") {
		check(path, read(t, path))
	}
}

// anchors names a page's headings as GitHub does.
func anchors(text string) (names []string) {
	dropped := regexp.MustCompile(`[^\pL\pN_ -]`)
	for _, m := range heading.FindAllStringSubmatch(codeBlock.ReplaceAllString(text, ""), -1) {
		names = append(names, strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(m[1]), ""), " ", "-"))
	}
	return names
}

func TestLinksLeadSomewhere(t *testing.T) {
	eachPage(t, func(path, text string) {
		prose := codeSpan.ReplaceAllString(codeBlock.ReplaceAllString(text, ""), "")
		for _, m := range link.FindAllStringSubmatch(prose, -1) {
			file, anchor, _ := strings.Cut(m[1], "#")
			target := path
			if file != "" {
				target = filepath.Join(filepath.Dir(path), file)
			}
			if _, err := os.Stat(target); err != nil || anchor != "" && !slices.Contains(anchors(read(t, target)), anchor) {
				t.Errorf("%s: there is no %s", path, m[1])
			}
		}
	})
}

func TestSourcePathsExist(t *testing.T) {
	source := regexp.MustCompile("[` ](?:\\./)?((?:internal|bench)/[\\w/*]+(?:\\.\\w+)?|\\w+/[\\w/*]+\\.go)\\b")
	eachPage(t, func(path, text string) {
		for _, m := range source.FindAllStringSubmatch(text, -1) {
			isIn := func(folder string) bool {
				found, _ := filepath.Glob(filepath.Join(folder, m[1]))
				return len(found) > 0
			}
			if !slices.ContainsFunc([]string{"..", "../internal", "../examples/pretrained"}, isIn) {
				t.Errorf("%s: there is no %s", path, m[1])
			}
		}
	})
}

func TestTheArchitectureListsEveryPackage(t *testing.T) {
	page := read(t, "architecture.md")
	folders, _ := filepath.Glob("../internal/*/*")
	for _, folder := range folders {
		layer, name := filepath.Base(filepath.Dir(folder)), filepath.Base(folder)
		_, row, _ := strings.Cut(page, "\n| `"+layer+"` |")
		row, _, _ = strings.Cut(row, "\n")
		if isPackage := !strings.Contains(name, ".") && name != "testdata"; row == "" || isPackage && !strings.Contains(row, "`"+name+"`") {
			t.Errorf("the table of layers lacks %s", folder)
		}
	}
}

func TestNamesAreInTheAPI(t *testing.T) {
	listing := read(t, "../api.txt")
	name := regexp.MustCompile(`[^.\w](?:weft|nn|aot|rt|mpi|pjrt|profile|onnx|stablehlo|tensorflow|tensorfile)\.([A-Z]\w*)|\b((?:With|Err)[A-Z]\w*)`)
	words := regexp.MustCompile(`\w+`).FindAllString(listing, -1)
	eachPage(t, func(path, text string) {
		for _, m := range name.FindAllStringSubmatch(text, -1) {
			if !slices.Contains(words, m[1]+m[2]) {
				t.Errorf("%s: %s is not in api.txt", path, m[1]+m[2])
			}
		}
	})
}

func TestWholeProgramsCompile(t *testing.T) {
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip(err)
	}
	eachPage(t, func(path, text string) {
		for _, m := range codeBlock.FindAllStringSubmatch(text, -1) {
			if m[1] != "go" || !strings.HasPrefix(m[2], "package main") {
				continue
			}
			file := filepath.Join(t.TempDir(), "main.go")
			if err := os.WriteFile(file, []byte(m[2]), 0o600); err != nil {
				t.Fatal(err)
			}
			if out, err := exec.CommandContext(t.Context(), "go", "vet", file).CombinedOutput(); err != nil {
				t.Errorf("%s: %v\n%s", path, err, out)
			}
		}
	})
}
