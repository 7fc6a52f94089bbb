package aot

import (
	"bytes"
	"embed"
	"strconv"
	"strings"
	"sync"
	"text/template"

	"github.com/weft/weft/internal/run/manifest"
)

//go:embed templates
var templateFiles embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"goString": strconv.QuoteToASCII,
		"cString":  cString,
		"brackets": brackets,
		"join":     joinInts,
		"upper":    strings.ToUpper,
		"next":     func(i int) int { return i + 1 },
	}).ParseFS(templateFiles, "templates/*.tmpl"))
})

// source is what the templates of both languages are given.
type source struct {
	Config
	Marker                    string
	Manifest                  *manifest.Manifest
	Targets                   []target
	Args, Results, Vars, Dims []*port
	SizeNames                 []string
	Totals                    totals
	Draws                     bool // the program draws random numbers
}

func (b *bundle) source() source {
	s := source{
		Config: b.config, Marker: manifest.Marker, Manifest: &b.manifest, Targets: b.targets,
		Args: b.args, Results: b.results, Vars: b.vars, Dims: b.dims, SizeNames: b.sizeNames, Totals: b.totals(),
	}
	for _, code := range b.manifest.Codes {
		for _, service := range code.Services {
			s.Draws = s.Draws || service.Kind == manifest.Draw
		}
	}
	return s
}

// Several reports whether there is a choice of sizes.
func (s source) Several() bool { return s.Manifest.Sizes > 1 || len(s.Dims) > 0 }

// Lengths spells those of a dimension, as in batch=1..8.
func (s source) Lengths(dim *port) string {
	return manifest.Dim{Name: dim.CName, Spans: s.Manifest.Dims[dim.Position].Spans}.String()
}

func expand(name string, data any) []byte {
	var text bytes.Buffer
	if err := templates().ExecuteTemplate(&text, name+".tmpl", data); err != nil {
		panic(err)
	}
	return text.Bytes()
}
