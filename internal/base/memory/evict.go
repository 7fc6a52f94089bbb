package memory

// Evict drops the resident pages of data if it lies in a mapping of a file, from which they can be read again.
func Evict([]byte) {}
