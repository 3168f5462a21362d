name: exact-iam-demo
description: The program that `npm run demo` runs against the emulator.
runtime: nodejs
main: examples/demo/index.ts
