"""Usage: install_folder.py PREFIX

Prints where this Python looks for packages under a prefix. Meson's own answer
is a folder that Debian's Python does not search in /usr/local.
"""

import os
import site
import sys
import sysconfig

prefix = sys.argv[1]
searched = [folder for folder in site.getsitepackages() if folder.startswith(os.path.join(prefix, "lib"))]
print(searched[0] if searched else sysconfig.get_path("purelib", "posix_prefix", {"base": prefix}))
