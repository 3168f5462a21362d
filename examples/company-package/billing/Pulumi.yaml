name: billing
runtime: nodejs
