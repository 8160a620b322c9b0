"""What does ranking do only for sites and visitors with other languages than English?"""
