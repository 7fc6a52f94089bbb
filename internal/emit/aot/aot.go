// Package aot compiles a program ahead of time, to a Go package or to a C header and objects.
package aot

import (
	"cmp"
	"context"
	"fmt"
	"go/token"
	"path/filepath"
	"regexp"

	"github.com/weft/weft/internal/base/fault"
)

// Config says what to write.
type Config struct {
	Dir     string
	C       bool
	Package string   // in C, the prefix of every name. The default is Dir's last element
	Type    string   // in Go
	Targets []string // each os/arch or os/arch/level
	Threads int      // how many the work is split for
	// OnFallback is told of each op within a map that runs lane by lane, and may refuse it.
	OnFallback func(cause error) error
	// OnProgress, unless nil, is told of each step that may take long.
	OnProgress func(doing string)
}

const (
	defaultType = "Model"
	// defaultThreads is no property of the host, since the output must not be.
	defaultThreads = 4
)

var identifier = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// Check reports a mistake in c, with no need of a program.
func (c Config) Check() (err error) {
	defer fault.Catch(&err)
	c.settle()
	return nil
}

// settle fills in the defaults, and raises a fault at any mistake.
func (c *Config) settle() []target {
	if c.Dir == "" {
		invalid("there is no output folder")
	}
	if c.Package == "" {
		dir, _ := filepath.Abs(c.Dir)
		c.Package = filepath.Base(dir)
	}
	if !identifier.MatchString(c.Package) || c.Package[0] == '_' || !c.C && token.IsKeyword(c.Package) {
		invalid("%q cannot be the package's name, which must be an identifier that starts with a letter", c.Package)
	}
	if c.C && c.Type != "" {
		invalid("a type's name applies to Go alone: in C every name starts with the package's")
	}
	c.Type = cmp.Or(c.Type, defaultType)
	if !identifier.MatchString(c.Type) || !token.IsExported(c.Type) {
		invalid("%q cannot be the type's name, which must be an identifier that starts with a capital letter", c.Type)
	}
	c.Threads = cmp.Or(c.Threads, defaultThreads)
	if c.Threads < 0 || c.Threads > 1<<10 {
		invalid("the number of threads must be from 1 to 1024")
	}
	return parseTargets(c.Targets, c.C)
}

// Write compiles p, and writes all of its files or else leaves the folder as it was.
func Write(ctx context.Context, p *Program, c Config) error {
	write, err := Compile(ctx, p, c)
	if err != nil {
		return err
	}
	return write()
}

// Compile is the part of Write that touches no file, and so may be abandoned. It returns the rest.
func Compile(ctx context.Context, p *Program, c Config) (write func() error, err error) {
	defer fault.Catch(&err)
	targets, filesOf := c.settle(), goFiles
	if c.C {
		filesOf = cFiles
	}
	files := filesOf(compile(ctx, describe(p), c, targets))
	c.announce("writing %s", c.Dir)
	return func() error { return commit(ctx, c.Dir, files) }, nil
}

func (c *Config) announce(format string, args ...any) {
	if c.OnProgress != nil {
		c.OnProgress(fmt.Sprintf(format, args...))
	}
}

func invalid(format string, args ...any) { fault.Raise(fault.ErrInvalid, format, args...) }
