package aot

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var word = regexp.MustCompile(`[A-Za-z0-9]+`)

// nameAll gives the ports of one kind identifiers whose accessors all differ, from each other and from
// the reserved ones. It does so for Go and C at once, so that what builds for one builds for the other.
func nameAll(ports []*port, kind string, reserved []string) {
	taken := map[string]*port{}
	for _, name := range reserved {
		taken["go "+name] = &port{Name: Name{Text: name}}
	}
	claim := func(p *port) (rival *port) {
		accessors := []string{"go " + p.GoName, "go " + p.GoName + "View", "c " + p.CName, "c " + p.CName + "_data", "c " + p.CName + "_count"}
		if len(p.Columns) > 0 {
			accessors = append(accessors, "go "+p.GoName+"Labels")
		}
		if i := slices.IndexFunc(accessors, func(a string) bool { return taken[a] != nil }); i >= 0 {
			return taken[accessors[i]]
		}
		for _, a := range accessors {
			taken[a] = p
		}
		return nil
	}
	for _, p := range ports {
		p.spell(kind)
		if !p.Chosen {
			continue
		}
		if !identifier.MatchString(p.Text) {
			invalid("the %s name %q is no identifier", kind, p.Text)
		}
		if rival := claim(p); rival != nil && rival.Text == p.Text {
			invalid("the %s name %q is repeated", kind, p.Text)
		} else if rival != nil {
			invalid("the %s names %q and %q collide in generated code", kind, rival.Text, p.Text)
		}
	}
	for _, p := range ports {
		for !p.Chosen && claim(p) != nil {
			suffix := "_" + strconv.Itoa(p.Position)
			p.GoName, p.CName = p.GoName+suffix, p.CName+suffix
		}
	}
}

// spell makes identifiers of the letters and digits in a name, so that nothing else of it reaches the source.
func (p *port) spell(kind string) {
	const longest = 100
	words := word.FindAllString(p.Text[:min(len(p.Text), longest)], -1)
	if len(words) == 0 {
		words = []string{strconv.Itoa(p.Position)}
	}
	p.CName = strings.Join(words, "_")
	if words[0][0] <= '9' {
		words = slices.Insert(words, 0, kind)
	}
	for _, w := range words {
		p.GoName += strings.ToUpper(w[:1]) + w[1:]
	}
}

// sizeNames names each size by the dimensions that tell it from the others, as in 8x128.
func sizeNames(args []*port, sizes int) []string {
	var varying [][]int // each a dimension's lengths, by size
	for _, p := range args {
		for axis := range p.Shapes[0] {
			var lengths []int
			for _, shape := range p.Shapes {
				lengths = append(lengths, shape[axis])
			}
			if slices.Min(lengths) != slices.Max(lengths) && !slices.ContainsFunc(varying, func(v []int) bool { return slices.Equal(v, lengths) }) {
				varying = append(varying, lengths)
			}
		}
	}
	names := make([]string, sizes)
	for size := range names {
		var parts []string
		for _, lengths := range varying {
			parts = append(parts, strconv.Itoa(lengths[size]))
		}
		names[size] = strings.Join(parts, "x")
		if earlier := slices.Index(names[:size], names[size]); earlier >= 0 {
			invalid("sizes %d and %d have arguments of the same shapes", earlier+1, size+1)
		}
	}
	return names
}

func joinInts(numbers []int, separator string) string {
	texts := make([]string, len(numbers))
	for i, n := range numbers {
		texts[i] = strconv.Itoa(n)
	}
	return strings.Join(texts, separator)
}

// brackets spells the dimensions of an array type, as in [2][3].
func brackets(dims []int) string { return "[" + joinInts(dims, "][") + "]" }
