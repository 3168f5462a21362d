name: search
runtime: nodejs
