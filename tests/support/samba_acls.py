"""Give files on a real Samba server Windows access lists, over SMB, as an administrator's tools do."""

import uuid
from contextlib import contextmanager

from smbprotocol.connection import Connection
from smbprotocol.open import Open, SMB2SetInfoRequest
from smbprotocol.security_descriptor import AccessAllowedAce, AccessDeniedAce, AclPacket, SIDPacket, SMB2CreateSDBuffer
from smbprotocol.session import Session
from smbprotocol.tree import TreeConnect

from .ftp_servers import PASSWORD
from .share_servers import SHARE, USER, share_server

READ, FULL, PASS, WRITE = 0x1200A9, 0x1F01FF, 0x120020, 0x116
EVERYONE = "S-1-1-0"
_ONLY_FOR_CHILDREN = 0x8 | 0x3


def sid(number):
    return f"S-1-5-21-7-8-9-{number}"


def allow(who, rights=READ, flags=0):
    return AccessAllowedAce, who, rights, flags


def deny(who, rights=READ, flags=0):
    return AccessDeniedAce, who, rights, flags


def for_children(entry):
    return (*entry[:3], _ONLY_FOR_CHILDREN)


def acl_server(root, lines=(f"admin users = {USER}",)):
    """By default its user may read and change everything, as a backup account may."""
    return share_server(
        "smb", root, ["vfs objects = acl_xattr", "acl_xattr:ignore system acls = yes", "read only = no", *lines]
    )


@contextmanager
def acl_setter(server):
    """Gives a function of a path in the share and its entries."""
    connection = Connection(uuid.uuid4(), "127.0.0.1", server.port)
    connection.connect()
    session = Session(connection, USER, PASSWORD, require_encryption=False, auth_protocol="ntlm")
    session.connect()
    share = TreeConnect(session, rf"\\127.0.0.1\{SHARE}")
    share.connect()

    def set_acl(path, *entries):
        file, request = Open(share, path.strip("/").replace("/", "\\")), SMB2SetInfoRequest()
        write_dac, share_all, existing, security, access_list = 0x40000, 7, 1, 3, 4
        file.create(2, write_dac, 0, share_all, existing, 0)
        request["info_type"], request["additional_information"] = security, access_list
        request["file_id"], request["buffer"] = file.file_id, _descriptor(entries).pack()
        connection.receive(connection.send(request, session.session_id, share.tree_connect_id))
        file.close()

    try:
        yield set_acl
    finally:
        connection.disconnect()


def _descriptor(entries):
    aces, acl, descriptor = [], AclPacket(), SMB2CreateSDBuffer()
    for kind, who, rights, flags in entries:
        ace, packet = kind(), SIDPacket()
        packet.from_string(who)
        ace["mask"], ace["sid"], ace["ace_flags"] = rights, packet, flags
        aces.append(ace)
    acl["aces"] = aces
    descriptor["control"] = 0x8000 | 0x1000  # Self-relative, and not inheriting.
    descriptor.set_dacl(acl)
    return descriptor
