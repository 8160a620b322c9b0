"""Which port does a URL mean when it names none?"""

DEFAULT_PORTS = {"http": 80, "https": 443, "ftp": 21, "ftps": 21, "smb": 445, "sftp": 22, "dav": 80, "davs": 443}
