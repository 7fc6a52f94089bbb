// Package surface checks the source as a whole: the exported API against api.txt, and the imports against the layers.
package surface

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	module  = "github.com/weft/weft"
	root    = "../../.."
	listing = root + "/api.txt"
)

var update = flag.Bool("update", false, "rewrite the listing")

func TestAPIIsAsListed(t *testing.T) {
	var got []string
	for _, p := range publicPackages(t) {
		got = append(got, describe(p)...)
	}
	slices.Sort(got)
	if *update {
		if err := os.WriteFile(listing, []byte(strings.Join(got, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	text, err := os.ReadFile(listing)
	if err != nil {
		t.Fatal(err)
	}
	want := strings.Split(strings.TrimSpace(strings.ReplaceAll(string(text), "\r", "")), "\n")
	for _, line := range want {
		if !slices.Contains(got, line) {
			t.Errorf("promised, but changed or gone: %s", line)
		}
	}
	for _, line := range got {
		if !slices.Contains(want, line) {
			t.Errorf("not listed; if it is to be promised for good, run go test ./internal/testing/surface -update: %s", line)
		}
	}
}

// goList returns the lines that go list prints.
func goList(t *testing.T, args ...string) []string {
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip("there is no go command")
	}
	sources(t) // Go caches a test's result until a file changes that the test itself has looked at.
	cmd := exec.Command("go", append([]string{"list"}, args...)...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}

// publicPackages loads the packages that a user can import.
func publicPackages(t *testing.T) (public []*types.Package) {
	paths := slices.DeleteFunc(goList(t, "-f", `{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}`, module+"/..."), func(path string) bool {
		return strings.Contains(path, "/internal/") || strings.HasPrefix(path, module+"/bench")
	})
	files := map[string]string{}
	for _, line := range goList(t, append([]string{"-export", "-f", "{{.ImportPath}} {{.Export}}"}, paths...)...) {
		path, file, _ := strings.Cut(line, " ")
		files[path] = file
	}
	loader := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(files[path]) })
	for _, path := range paths {
		p, err := loader.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		public = append(public, p)
	}
	return public
}

// describe gives a line for each exported name of a package, and for each field and method.
func describe(p *types.Package) (lines []string) {
	qualify := func(other *types.Package) string {
		if other == p {
			return ""
		}
		return other.Name()
	}
	add := func(format string, args ...any) {
		lines = append(lines, "weft"+strings.TrimPrefix(p.Path(), module)+": "+fmt.Sprintf(format, args...))
	}
	for _, name := range p.Scope().Names() {
		object := p.Scope().Lookup(name)
		if !object.Exported() {
			continue
		}
		text := types.ObjectString(object, qualify)
		switch object := object.(type) {
		case *types.Const:
			text += " = " + object.Val().String()
		case *types.TypeName:
			if fields, ok := object.Type().Underlying().(*types.Struct); ok {
				text, _, _ = strings.Cut(text, "{")
				for field := range fields.Fields() {
					if field.Exported() {
						add("field %s.%s %s", name, field.Name(), types.TypeString(field.Type(), qualify))
					}
				}
			}
			for method := range types.NewMethodSet(types.NewPointer(object.Type())).Methods() {
				if method.Obj().Exported() {
					add("method %s.%s%s", name, method.Obj().Name(), strings.TrimPrefix(types.TypeString(method.Type(), qualify), "func"))
				}
			}
		}
		add("%s", text)
	}
	return lines
}

// sources lists the Go files of the repository, and looks at each.
func sources(t *testing.T) (paths []string) {
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err == nil && entry.Name() == ".git" && entry.IsDir():
			return filepath.SkipDir
		case err == nil && strings.HasSuffix(path, ".go"):
			paths = append(paths, path)
			_, err = os.Stat(path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return paths
}
