package codegen

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/run/panel"
)

// derived is a constant that must be computed, packed into panels, or both.
type derived struct {
	recipe *ir.Recipe
	layout *panel.Layout // or nil
}

// pending is a derived constant that has a place among Constants, and no bytes yet.
type pending struct {
	derived
	place int
}

// constant gives a constant a place among Constants, where only what the code reads belongs. With a layout, its panels are meant.
func (g *generator) constant(recipe *ir.Recipe, layout *panel.Layout) int {
	d := derived{recipe, layout}
	if recipe.Func != nil || layout != nil {
		place, isNew := g.placeFor(d)
		if isNew {
			g.pending = append(g.pending, pending{d, place})
		}
		return place
	}
	data := recipe.Args[0].Data
	place, _ := g.placeFor(unsafe.SliceData(data))
	if len(data) > len(g.Constants[place]) {
		g.Constants[place] = data
	}
	return place
}

func (g *generator) placeFor(key any) (place int, isNew bool) {
	place, found := g.entries[key]
	if !found {
		place, g.Constants = len(g.Constants), append(g.Constants, nil)
		g.entries[key] = place
	}
	return place, !found
}

// makeConstants fills in the pending constants. The largest come first, so that the memory
// which they need on the way is free again before the rest are resident.
func (g *generator) makeConstants() {
	slices.SortStableFunc(g.pending, func(p, q pending) int { return cmp.Compare(q.sourceBytes(), p.sourceBytes()) })
	for _, p := range g.pending {
		var source panel.Source
		if p.recipe.Func != nil {
			source = g.Fold(p.recipe)
		} else {
			source.Arrays = [][]byte{p.recipe.Args[0].Data}
		}
		packed := g.Panels.Pack(p.layout, source)
		g.Packed, g.Constants[p.place] = append(g.Packed, packed), packed.Data
	}
}

func (d derived) sourceBytes() (bytes int) {
	for _, a := range d.recipe.Args {
		bytes += len(a.Data)
	}
	return bytes
}
