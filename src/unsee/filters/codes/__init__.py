"""The finder of QR codes and barcodes."""
