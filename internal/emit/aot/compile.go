package aot

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/base/memory"
	"github.com/weft/weft/internal/compiler"
	"github.com/weft/weft/internal/compiler/levels"
	"github.com/weft/weft/internal/front/variable"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/run/abi"
	"github.com/weft/weft/internal/run/manifest"
	"github.com/weft/weft/internal/run/panel"
)

// bundle is a compiled program, in no language yet.
type bundle struct {
	*described
	config   Config
	targets  []target
	manifest manifest.Manifest
	texts    map[string][]byte // by architecture: the stamp, and the code of each level and size
	weights  weights
	steps    *steps // nil if the program has no strings
}

func compile(ctx context.Context, d *described, c Config, targets []target) *bundle {
	b := &bundle{described: d, config: c, targets: targets, texts: map[string][]byte{}}
	if c.C {
		d.refuseStrings()
	} else if slices.ContainsFunc(d.funcs, (*ir.Func).NeedsTable) {
		b.steps = new(steps)
	}
	m := &b.manifest
	m.Name, m.Sizes, m.Args, m.Results = c.Package, len(d.Sizes), listed(d.args), listed(d.results)
	if !d.isFixed() {
		m.Dims, m.Layouts = d.Dims, d.layouts()
	}
	if c.Type != defaultType {
		m.Name += "." + c.Type
	}
	for i, v := range d.Vars {
		m.Vars = append(m.Vars, manifest.Var{Bytes: d.vars[i].Bytes(0), Initial: manifest.Zeros})
		if v.Initial != nil && slices.ContainsFunc(v.Initial.Data, func(b byte) bool { return b != 0 }) {
			m.Vars[i].Initial = b.weights.add(v.Initial.Data)
		}
	}
	panels := new(panel.Cache)
	for size, u := range b.planUpdates() {
		b.reportFallbacks(u.f)
		begin := func(level isa.Level) {
			if err := ctx.Err(); err != nil {
				fault.Raise(err, "%v", err)
			}
			c.announce("compiling size %d of %d for %v", size+1, len(d.Sizes), level)
		}
		for _, t := range targets {
			b.add(size, u, t, compiler.Options{Threads: c.Threads, Aliases: u.aliases, Panels: panels, PacksWeights: len(d.Dims) > 0}, begin)
		}
	}
	if b.steps != nil {
		b.steps.store(&b.weights)
	}
	b.seal()
	return b
}

func listed(ports []*port) (list []manifest.Port) {
	for _, p := range ports {
		entry := manifest.Port{Name: p.GoName, ElementSize: p.DType.Size()}
		for size := range p.Shapes {
			entry.Bytes = append(entry.Bytes, p.Bytes(size))
		}
		list = append(list, entry)
	}
	return list
}

// updating is a function with what variable.PlanBounded has made of it.
type updating struct {
	f       *ir.Func
	aliases []ir.Alias
	saves   map[*ir.Host]int
}

// planUpdates decides how each variable is written. One is updated in place only if that suits every size.
func (b *bundle) planUpdates() []updating {
	slots := make([]variable.Slot, len(b.vars))
	for i, v := range b.vars {
		slots[i].DType, slots[i].Shape, slots[i].Written = v.DType, v.Shapes[0], v.Written
	}
	copied := make([]bool, len(slots))
	for _, f := range b.funcs {
		tried := slices.Clone(slots)
		variable.PlanBounded(f, tried, copied)
		for i, slot := range tried {
			copied[i] = !slot.InPlace
		}
	}
	plans := make([]updating, len(b.Sizes))
	for size, f := range b.funcs {
		plans[size].f, plans[size].aliases, plans[size].saves = variable.PlanBounded(f, slots, copied)
	}
	for i, slot := range slots {
		if slot.InPlace {
			b.manifest.Vars[i].Update = manifest.InPlace
		} else if slot.Written {
			b.manifest.Vars[i].Update = manifest.Swapped
		}
	}
	return plans
}

func (b *bundle) reportFallbacks(f *ir.Func) {
	if b.config.OnFallback == nil {
		return
	}
	for _, cause := range compiler.FallbacksOf(f) {
		if err := b.config.OnFallback(cause); err != nil {
			fault.Raise(err, "%v", err)
		}
	}
}

// add compiles one size for one target. A driver takes the best level that it finds for each size, so a level that adds nothing is left out.
func (b *bundle) add(size int, u updating, t target, options compiler.Options, begin func(isa.Level)) {
	if b.texts[t.Arch] == nil {
		b.texts[t.Arch] = make([]byte, memory.Alignment)
	}
	for level, generated := range levels.Generate(u.f, options, t.levels, begin) {
		code := manifest.Code{Artifact: generated.Artifact, Level: level.String(), Size: size, Offset: len(b.texts[t.Arch]), Args: abi.Args}
		b.texts[t.Arch] = padded(append(b.texts[t.Arch], generated.Code...), memory.Alignment)
		for _, op := range generated.Hosts {
			addService(&code, op, u.saves, b.steps)
		}
		for _, data := range generated.Constants {
			code.Constants = append(code.Constants, b.weights.add(data))
		}
		b.manifest.Codes = append(b.manifest.Codes, code)
	}
}

// seal stamps the files with a digest of them all, so that a driver can refuse a mixture of two builds.
func (b *bundle) seal() {
	b.manifest.WeightBytes = len(b.weights.data)
	digest := sha256.New()
	digest.Write(b.manifest.Encode())
	digest.Write(b.weights.digests)
	for _, t := range b.targets {
		digest.Write(b.texts[t.Arch])
	}
	b.manifest.Stamp = binary.LittleEndian.Uint64(digest.Sum(nil))
	for _, text := range b.texts {
		binary.LittleEndian.PutUint64(text, b.manifest.Stamp)
	}
}

func padded(data []byte, multiple int) []byte {
	return append(data, make([]byte, -len(data)&(multiple-1))...)
}

// totals are the most bytes that any size and level needs of each kind of memory.
type totals struct{ Args, Results, Vars, Temps, Scratch, Weights int }

func (b *bundle) totals() totals {
	sum := func(ports []*port) (most int) {
		for size := range b.Sizes {
			total := 0
			for _, p := range ports {
				total += p.Bytes(size)
			}
			most = max(most, total)
		}
		return most
	}
	t := totals{Args: sum(b.args), Results: sum(b.results), Vars: sum(b.vars), Weights: len(b.weights.data)}
	for _, c := range b.manifest.Codes {
		t.Temps, t.Scratch = max(t.Temps, c.ArenaBytes), max(t.Scratch, c.ScratchBytes+c.FrameBytes)
	}
	return t
}
