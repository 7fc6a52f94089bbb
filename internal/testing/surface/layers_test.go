package surface

import (
	"slices"
	"strings"
	"testing"
)

// layers lists the folders of internal from the bottom up. A package imports from its own layer and from those below it.
// docs/architecture.md says what each holds.
var layers = []string{
	"base", "run", "ir", "eval", "pass", "kernel", "machine", "compiler", "front", "load", "emit", "inspect", "bridge", "testing",
}

// A seam narrows the rule of the layers: only some packages may import another. A name stands for a folder and all below it.
var seams = []struct {
	imported string
	only     []string
	why      string
}{
	{"internal/kernel", []string{"internal/kernel", "internal/machine", "internal/compiler", "internal/inspect"}, "the compiler hides its back end"},
	{"internal/machine", []string{"internal/machine", "internal/compiler", "internal/inspect"}, "the compiler hides its back end"},
	{
		"internal/compiler",
		[]string{".", "pjrt", "internal/compiler/levels", "internal/front/dispatch", "internal/front/eager", "internal/front/runner", "internal/emit/aot", "internal/inspect"},
		"there is one way to run a function or a model, which the command and the importers use too",
	},
	{"internal/testing", []string{"internal/testing", "bench"}, "it is for tests"},
	{".", []string{"internal/bridge", "internal/testing", "aot", "bench", "cmd", "examples", "mpi", "nn", "onnx", "pjrt", "profile", "stablehlo", "tensorfile", "tensorflow", "test"}, "the root package is above all of internal but the bridge"},
}

// pkg is a package of this module. Its name and those of its imports are relative to the module, unless they are outside it.
type pkg struct {
	name    string
	imports []string
}

// packages lists what go list gives for patterns, with the field of each package that holds its imports.
func packages(t *testing.T, field string, args ...string) (listed []pkg) {
	relative := func(path string) string {
		if path == module {
			return "."
		}
		return strings.TrimPrefix(path, module+"/")
	}
	for _, line := range goList(t, append([]string{"-f", "{{.ImportPath}}:{{join ." + field + ` ","}}`}, args...)...) {
		name, imports, _ := strings.Cut(line, ":")
		p := pkg{name: relative(name)}
		for path := range strings.SplitSeq(imports, ",") {
			p.imports = append(p.imports, relative(path))
		}
		listed = append(listed, p)
	}
	return listed
}

func within(name, folder string) bool { return name == folder || strings.HasPrefix(name, folder+"/") }

// layerOf is -1 for a package in none of the layers.
func layerOf(name string) int {
	return slices.IndexFunc(layers, func(layer string) bool { return within(name, "internal/"+layer) })
}

func TestImportsGoDownTheLayers(t *testing.T) {
	for _, p := range packages(t, "Imports", module+"/...") {
		isInternal := within(p.name, "internal")
		if isInternal && layerOf(p.name) < 0 {
			t.Errorf("%s is in none of the layers", p.name)
		}
		for _, imported := range p.imports {
			if isInternal && layerOf(imported) > layerOf(p.name) {
				t.Errorf("%s imports %s, which is in a layer above it", p.name, imported)
			}
			for _, seam := range seams {
				allowed := slices.ContainsFunc(seam.only, func(folder string) bool { return within(p.name, folder) })
				if within(imported, seam.imported) && !allowed {
					t.Errorf("%s imports %s, but %s", p.name, imported, seam.why)
				}
			}
		}
	}
}

// TestWhatIsLinked checks the packages that must stay small, by all that they bring into a program.
func TestWhatIsLinked(t *testing.T) {
	for _, c := range []struct {
		name    string
		topmost string   // the highest layer that it may link
		modules []string // the other modules that it may link
	}{
		{module + "/aot/rt", "run", []string{"golang.org/x/sys"}},
		{module, "front", []string{"golang.org/x/sys", "golang.org/x/sync"}},
	} {
		for _, linked := range packages(t, "Deps", c.name)[0].imports {
			first, _, _ := strings.Cut(linked, "/")
			isForeign := strings.Contains(first, ".") && !slices.ContainsFunc(c.modules, func(m string) bool { return within(linked, m) })
			if isForeign || layerOf(linked) > slices.Index(layers, c.topmost) {
				t.Errorf("%s links %s", c.name, linked)
			}
		}
	}
}

func TestTestsThatCompileVerifyEveryStage(t *testing.T) {
	for _, p := range packages(t, "Deps", "-test", module+"/...") {
		name, isTest := strings.CutSuffix(p.name, ".test")
		links := func(folder string) bool {
			return slices.ContainsFunc(p.imports, func(linked string) bool { return linked == folder || strings.HasPrefix(linked, folder+" ") })
		}
		// The examples are for copying, and benchmarks time the compiler as users have it.
		exempt := within(name, "examples") || within(name, "bench")
		if isTest && !exempt && links("internal/pass") && !links("internal/testing/verify") {
			t.Errorf("%s must import internal/testing/verify", p.name)
		}
	}
}
