"""What would this loopback server be like across a network? Usage: relay.py FRONT_PORT BACK_PORT ROUND_TRIP_SECONDS

Bytes arrive half a round trip late each way, and a new connection costs a whole one. Bandwidth is not limited.
"""

import asyncio
import sys
from contextlib import suppress


async def carry(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, delay: float, not_before: float) -> None:
    """Copy one direction until it ends, keeping the order."""
    clock = asyncio.get_running_loop().time
    under_way: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue()

    async def deliver() -> None:
        with suppress(OSError):
            while True:
                due, data = await under_way.get()
                if due > clock():
                    await asyncio.sleep(due - clock())
                if not data:
                    writer.write_eof()
                    return
                writer.write(data)
                await writer.drain()

    delivery = asyncio.create_task(deliver())
    with suppress(OSError):
        while data := await reader.read(1 << 20):
            under_way.put_nowait((max(clock(), not_before) + delay, data))
    under_way.put_nowait((max(clock(), not_before) + delay, b""))
    await delivery


async def relay(front_port: int, back_port: int, round_trip_seconds: float) -> None:
    async def connect(client_reader: asyncio.StreamReader, client_writer: asyncio.StreamWriter) -> None:
        connected = asyncio.get_running_loop().time() + round_trip_seconds
        server_reader, server_writer = await asyncio.open_connection("127.0.0.1", back_port, limit=1 << 20)
        await asyncio.gather(
            carry(client_reader, server_writer, round_trip_seconds / 2, connected),
            carry(server_reader, client_writer, round_trip_seconds / 2, connected),
        )
        client_writer.close()
        server_writer.close()

    server = await asyncio.start_server(connect, "127.0.0.1", front_port, backlog=1024)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(relay(int(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3])))
