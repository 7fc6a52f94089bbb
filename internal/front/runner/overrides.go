package runner

import (
	"fmt"
	"slices"
	"sync"

	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/front/trace"
	"github.com/weft/weft/internal/front/tree"
)

// overrides serves the calls that give values to inputs which are otherwise weights.
// Each set of such inputs has a Model of its own, so the weights that a call leaves out stay constants.
type overrides[Tensor any] struct {
	source model.Overrider
	names  map[string]bool

	lock   sync.Mutex
	models map[string]*Model[Tensor] // by the names that they take
	closed bool
}

// newOverrides returns nil for a model that has no such inputs.
func newOverrides[Tensor any](source model.Source) *overrides[Tensor] {
	overrider, ok := source.(model.Overrider)
	if !ok || len(overrider.Overridable()) == 0 {
		return nil
	}
	o := &overrides[Tensor]{source: overrider, names: map[string]bool{}, models: map[string]*Model[Tensor]{}}
	for _, port := range overrider.Overridable() {
		o.names[port.Name] = true
	}
	return o
}

// For returns the model whose inputs include the weights that in gives values to. Usually there are none, and that is m.
func (m *Model[Tensor]) For(in map[string]Tensor) (*Model[Tensor], error) {
	o := m.overrides
	if o == nil {
		return m, nil
	}
	var given []string
	for name, t := range in {
		if o.names[name] && tree.Unwrap(t) != nil {
			given = append(given, name)
		}
	}
	if len(given) == 0 {
		return m, nil
	}
	slices.Sort(given)
	key := fmt.Sprintf("%q", given)
	o.lock.Lock()
	defer o.lock.Unlock()
	if o.closed { // which m reports
		return m, nil
	}
	if o.models[key] == nil {
		source, err := o.source.Override(given)
		if err != nil {
			return nil, err
		}
		o.models[key] = New[Tensor](source, m.config)
	}
	return o.models[key], nil
}

// variants lists the models that For has made.
func (m *Model[Tensor]) variants() (models []*Model[Tensor]) {
	if o := m.overrides; o != nil {
		o.lock.Lock()
		defer o.lock.Unlock()
		for _, variant := range o.models {
			models = append(models, variant)
		}
	}
	return models
}

// mustFor is For that raises its error.
func (m *Model[Tensor]) mustFor(in map[string]Tensor) *Model[Tensor] {
	m, err := m.For(in)
	if err != nil {
		panic(trace.AsFault(err))
	}
	return m
}

func (m *Model[Tensor]) closeVariants() {
	if o := m.overrides; o != nil {
		o.lock.Lock()
		defer o.lock.Unlock()
		o.closed = true
		for _, variant := range o.models {
			variant.Close()
		}
	}
}
