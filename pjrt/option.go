package pjrt

import (
	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/fault"
)

// Option adjusts a Plugin.
type Option struct{ apply func(*config) error }

type config struct {
	settings     map[string]any
	fastProducts bool
}

// WithSetting passes one of the plugin's own settings to it: a string, a bool, an int, a float64 or an []int.
// XLA's plugin for CPUs takes cpu_device_count, and those for GPUs preallocate, memory_fraction and visible_devices.
func WithSetting(name string, value any) Option {
	return Option{func(c *config) error {
		switch x := value.(type) {
		case string, bool:
			c.settings[name] = x
		case int:
			c.settings[name] = int64(x)
		case float64:
			c.settings[name] = float32(x)
		case []int:
			var wide []int64
			for _, n := range x {
				wide = append(wide, int64(n))
			}
			c.settings[name] = wide
		default:
			return fault.New(weft.ErrInvalid, "the setting %q is a %T, but must be a string, a bool, an int, a float64 or an []int", name, value)
		}
		return nil
	}}
}

// WithFastProducts lets devices round the float32 operands of products and convolutions, as they do for JAX
// by default: to 11 bits on NVIDIA's GPUs (TF32), and to 8 on TPUs. Without it all 24 bits count.
func WithFastProducts() Option {
	return Option{func(c *config) error {
		c.fastProducts = true
		return nil
	}}
}
