package capi

import "runtime"

// The plugin's objects. Zero is none.
type (
	// Client is a plugin's hold on its devices.
	Client uintptr
	// Executable is a program that is loaded on some devices.
	Executable uintptr
	// Buffer is an array on one device.
	Buffer uintptr
	// Event is the end of some work.
	Event uintptr
)

// Device is one of a client's devices.
type Device struct {
	Kind string

	id     int32
	handle uintptr
}

// NewClient starts the plugin. A setting is a string, an int64, an []int64, a float32 or a bool.
func (api *API) NewClient(settings map[string]any) (Client, error) {
	type arguments struct {
		settings span[namedValue]
		_        [4]uintptr // callbacks, by which several hosts find each other
		client   Client
	}
	args, err := call(api, clientCreate, arguments{settings: spanOf(encodeValues(settings))})
	runtime.KeepAlive(settings)
	return args.client, err
}

// DestroyClient must follow the destruction of the client's buffers and executables.
func (api *API) DestroyClient(c Client) { destroy(api, clientDestroy, c) }

// Platform names the kind of client, as cpu, cuda or tpu.
func (api *API) Platform(c Client) (string, error) {
	name, err := ask[span[byte]](api, clientPlatformName, c)
	return string(name.slice()), err
}

// Devices lists the devices that this process can use.
func (api *API) Devices(c Client) ([]Device, error) {
	handles, err := ask[span[uintptr]](api, clientDevices, c)
	if err != nil {
		return nil, err
	}
	var devices []Device
	for _, handle := range handles.slice() {
		description, err := ask[uintptr](api, deviceDescription, handle)
		if err != nil {
			return nil, err
		}
		id, err := ask[int32](api, descriptionID, description)
		if err != nil {
			return nil, err
		}
		kind, err := ask[span[byte]](api, descriptionKind, description)
		if err != nil {
			return nil, err
		}
		devices = append(devices, Device{string(kind.slice()), id, handle})
	}
	return devices, nil
}

// Await waits for events, destroys them, and returns the first of their errors.
func (api *API) Await(events ...Event) (err error) {
	for _, e := range events {
		if e == 0 {
			continue
		}
		if _, failure := call(api, eventAwait, e); err == nil {
			err = failure
		}
		destroy(api, eventDestroy, e)
	}
	return err
}
