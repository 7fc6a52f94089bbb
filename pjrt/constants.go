package pjrt

import (
	"hash/maphash"
	"maps"
	"sync"
	"weak"

	"github.com/weft/weft/internal/base/array"
)

// constants lets all of a plugin's programs share the constants that they have in common, as a model's
// specialisations do its weights. They are known by their content, since memory may be reused.
type constants struct {
	mu     sync.Mutex
	shared map[constantKey]weak.Pointer[constant]
}

type constantKey struct {
	typ    string
	hashes [2]uint64
}

var seeds = [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}

// constant is a buffer that is freed when all who took it have dropped it, or have been collected.
type constant struct {
	*buffer
	key    constantKey
	takers int
}

func (p *Plugin) takeConstant(device int, a *array.Array) (*constant, error) {
	key := constantKey{a.String(), [2]uint64{maphash.Bytes(seeds[0], a.Data), maphash.Bytes(seeds[1], a.Data)}}
	p.constants.mu.Lock()
	defer p.constants.mu.Unlock()
	c := p.constants.shared[key].Value()
	if c == nil {
		b, err := p.upload(device, a.Type, a.Data)
		if err != nil {
			return nil, err
		}
		c = &constant{buffer: b, key: key}
		p.constants.shared[key] = weak.Make(c)
	}
	c.takers++
	return c, nil
}

func (p *Plugin) dropConstants(taken []*constant) {
	p.constants.mu.Lock()
	defer p.constants.mu.Unlock()
	for _, c := range taken {
		c.takers--
		if c.takers == 0 {
			delete(p.constants.shared, c.key)
			c.Free()
		}
	}
	maps.DeleteFunc(p.constants.shared, func(_ constantKey, c weak.Pointer[constant]) bool { return c.Value() == nil })
}
