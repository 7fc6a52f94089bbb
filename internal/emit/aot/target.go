package aot

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weft/weft/internal/base/isa"
)

// The default targets.
const (
	DefaultGoTargets = "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64"
	DefaultCTargets  = "linux/amd64"
)

var (
	architectures = []string{"amd64", "arm64"}
	goSystems     = []string{"darwin", "freebsd", "linux", "windows"}
	cSystems      = []string{"freebsd", "linux"} // which have ELF
)

// target is an architecture, whose code is the same on every system.
type target struct {
	Arch    string
	Systems []string
	levels  []isa.Level
}

// parseTargets gives the same list whatever the order of texts.
func parseTargets(texts []string, forC bool) (targets []target) {
	defaults, systems := DefaultGoTargets, goSystems
	if forC {
		defaults, systems = DefaultCTargets, cSystems
	}
	if len(texts) == 0 {
		texts = strings.Split(defaults, ",")
	}
	for _, text := range texts {
		system, rest, _ := strings.Cut(text, "/")
		arch, level, hasLevel := strings.Cut(rest, "/")
		levels := isa.Of(arch)
		if !slices.Contains(systems, system) || len(levels) == 0 {
			invalid("cannot build for the target %q: want OS/ARCH, where OS is one of %v and ARCH one of %v", text, systems, architectures)
		}
		levels = slices.DeleteFunc(levels, func(l isa.Level) bool { return hasLevel && l.String() != level })
		if len(levels) == 0 {
			invalid("cannot build for the target %q: the levels of %s are %v", text, arch, isa.Of(arch))
		}
		i, found := slices.BinarySearchFunc(targets, arch, func(t target, arch string) int { return cmp.Compare(t.Arch, arch) })
		if !found {
			targets = slices.Insert(targets, i, target{Arch: arch})
		}
		targets[i].Systems, targets[i].levels = union(targets[i].Systems, system), union(targets[i].levels, levels...)
	}
	return targets
}

func union[T cmp.Ordered](set []T, more ...T) []T {
	set = append(set, more...)
	slices.Sort(set)
	return slices.Compact(set)
}
