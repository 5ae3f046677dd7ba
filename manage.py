#!/usr/bin/env python
from sp_portal.cli import main

if __name__ == "__main__":
    main()
