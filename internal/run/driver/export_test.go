package driver

// SetWorkers gives the pool n workers, however many cores there are, until restore is called.
func SetWorkers(n int) (restore func()) {
	old, all := workers, newWorkers(n)
	workers = func() []*worker { return all }
	return func() { workers = old }
}
