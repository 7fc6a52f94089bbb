package aottest

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const weftPath = "github.com/weft/weft"

// Module is a Go module of its own that depends on this copy of weft.
type Module struct{ Dir string }

// NewModule makes a module of that path in dir. The working directory must be within weft's.
func NewModule(ctx context.Context, dir, path string) (Module, error) {
	root, err := Module{"."}.Run(ctx, nil, "go", "list", "-m", "-f", "{{.Dir}}", weftPath)
	if err != nil {
		return Module{}, err
	}
	root = strings.TrimSpace(root)
	requirements, modErr := os.ReadFile(filepath.Join(root, "go.mod"))
	sums, sumErr := os.ReadFile(filepath.Join(root, "go.sum"))
	text := strings.Replace(string(requirements), weftPath, path, 1) + fmt.Sprintf("\nrequire %s v0.0.0\n\nreplace %[1]s => %q\n", weftPath, root)
	m := Module{dir}
	return m, cmp.Or(modErr, sumErr, m.Write("go.mod", []byte(text)), m.Write("go.sum", sums))
}

// Write makes a file, and the folders that it is in.
func (m Module) Write(name string, data []byte) error {
	path := filepath.Join(m.Dir, name)
	return cmp.Or(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, data, 0o666))
}

// Run runs a command in the module, with further environment variables, and returns all that it prints.
func (m Module) Run(ctx context.Context, env []string, command ...string) (string, error) {
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Dir, cmd.Env = m.Dir, append(append(os.Environ(), "GOWORK=off", "GOFLAGS=-buildvcs=false", "GOPROXY=off", "CGO_ENABLED=0"), env...)
	output, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", strings.Join(command, " "), err, output)
	}
	return string(output), err
}

// Growth is how many bytes beyond its weights the module's package convnet adds to a binary
// that prints and has a context, as any that calls it does.
func (m Module) Growth(ctx context.Context, path string) (int, error) {
	const source = `package main
import ("context"; "fmt"; %s)
func main() {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	fmt.Println(%s)
}`
	size := func(name, imports, call string) (int, error) {
		if err := m.Write(name+"/main.go", fmt.Appendf(nil, source, imports, call)); err != nil {
			return 0, err
		}
		if _, err := m.Run(ctx, nil, "go", "build", "-o", name+".exe", "./"+name); err != nil {
			return 0, err
		}
		return m.sizeOf(name + ".exe")
	}
	without, err1 := size("without", "", "ctx.Err()")
	with, err2 := size("with", `"`+path+`/convnet"`, "convnet.New(0).Run(ctx, convnet.Args{})")
	weights, err3 := m.sizeOf("convnet/model.bin")
	return with - without - weights, cmp.Or(err1, err2, err3)
}

func (m Module) sizeOf(name string) (int, error) {
	info, err := os.Stat(filepath.Join(m.Dir, name))
	if err != nil {
		return 0, err
	}
	return int(info.Size()), nil
}
