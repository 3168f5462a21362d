runtime: nodejs
description: Rules about who may be given access, and who may lose it.
