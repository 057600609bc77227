import { type AnyDeviceKind, type Device, full, listDevices, openDevice, read } from 'foveal';

const opencl = await openDevice('opencl', { index: 1 });
const devices: Device[] = [opencl, await openDevice()];
if (opencl.kind === 'opencl') await read(full(0, { width: 1, height: 1 }), { device: 'opencl' });
for (const device of devices) if ((device.kind as AnyDeviceKind) === 'opencl') await device.close();
for (const { kind } of await listDevices({ all: true })) if (kind === 'opencl') await openDevice(kind);

// @ts-expect-error: there is no such kind
await openDevice('metal');
